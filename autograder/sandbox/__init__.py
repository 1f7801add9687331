"""Running untrusted code: a warm parent process, confined children, and the pipe to them."""
