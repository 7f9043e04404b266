from asel.cli import main

main()
