"""A page's labels and the edits that change them, as plain values. `services.studio.annotations` stores them."""
