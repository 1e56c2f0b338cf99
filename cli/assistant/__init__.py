"""hybridflow inside a coding assistant: setting it up, the prompt hook and the MCP server."""

SERVER_NAME = "hybridflow"
