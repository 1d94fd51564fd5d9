"""The screens, one module each. Each lists its own `urlpatterns`, and `annotator.urls` includes them."""
