"""The demo project, of pages of the shop in `annotator.services.demo_shop`."""
