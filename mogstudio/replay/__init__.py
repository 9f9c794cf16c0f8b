"""Running methods over clips: streams, caches, previews and pixel traces."""
