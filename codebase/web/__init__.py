"""What a web application is made of: entry points, guards, data models and templates."""
