# Prepares --help for help2man. It starts the section OPTIONS at a line "Options:", and makes a
# subsection of each heading after that.
0,/^[A-Z][a-z ]*:$/s//Options:\n\n&/
