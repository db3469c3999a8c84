# yaml-language-server: $schema=../schema/add-on.schema.json
# cargo install --locked sqz-cli
name: sqz
tools: [shell]
filter: [sqz, compress, --no-cache, --cmd, "{command}"]
env: { DO_NOT_TRACK: "1" }
