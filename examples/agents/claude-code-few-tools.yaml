# Offers few tools, so that the definitions of the others are not sent with every request.
# Without ToolSearch, every MCP tool would be sent in full.
name: claude-code-few-tools
extends: claude-code
args: [--tools, "Bash,Read,Edit,Write,ToolSearch"]
