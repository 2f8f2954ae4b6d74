# The policy that `tool-gateway serve` uses when it is given none: every well-formed call to a declared tool passes.
version: 1
default: allow
rules:
  - id: private-keys
    deny: "*"
    input:
      "**": {contains: "-----BEGIN [A-Z ]*PRIVATE KEY-----"}
    message: The call holds a private key.
tests:
  - {tool: get_weather, input: {city: Chennai}, expect: allow}
  - {tool: post, input: {text: "-----BEGIN PRIVATE KEY-----"}, expect: deny}
