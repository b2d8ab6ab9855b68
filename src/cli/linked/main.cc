#include "cli/program.h"

int main(int argc, char** argv) { return shunt::cli::RunProgram(argc, argv); }
