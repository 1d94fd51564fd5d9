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
