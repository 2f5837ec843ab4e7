# Turns GLib's layout of --help into the one that help2man knows, in ASCII.
/^Usage:$/N
s/^Usage:\n */Usage: /
s/…/.../g
s/^Help Options:$/Options:/
/^Application Options:$/d
