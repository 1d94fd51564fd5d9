// Swagger UI on the API's schema, with the requests that it sends signed in as the reader.

const holder = document.getElementById("api");

SwaggerUIBundle({
  domNode: holder,
  url: holder.dataset.schema,
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = holder.dataset.csrf;
    return request;
  },
});

// Its dark colours are switched on by a class.
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => root.classList.toggle("dark-mode", root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
followTheme();
system.addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-theme"] });
