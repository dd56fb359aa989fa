interface:
  display_name: Trace mode
  short_description: Find the responsible code by watching it run
  default_prompt: Use $trace-mode to find which code is responsible for this behaviour, without changing it.
policy:
  allow_implicit_invocation: true
