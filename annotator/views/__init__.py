"""One module a screen. Each lists its own `urlpatterns`, and `annotator.urls` includes them."""
