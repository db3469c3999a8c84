# Offers four tools, so that the definitions of the others are not sent with every request.
name: claude-code-few-tools
extends: claude-code
args: [--tools, "Bash,Read,Edit,Write"]
