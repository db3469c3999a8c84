# yaml-language-server: $schema=../schema/add-on.schema.json
# rtk changes a command's flags before it filters the output, so recorded output cannot be put through it.
name: rtk
tools: [shell]
