// The one file of the program that has the bodies of Argand.

#include <argand/implementation.h>
