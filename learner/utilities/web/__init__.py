"""HTTP: downloading a page through the guard, request headers, and the errors of a failed request."""
