#include "cli/report.h"

int main(void)
{
    report("no command is built yet");
    return EXIT_FAILED;
}
