"""Settings, rule files and the errors that users see."""
