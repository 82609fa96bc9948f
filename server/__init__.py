"""The web server: the Dash app, its guards, and the routes that the pages' scripts call."""
