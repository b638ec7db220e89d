from edgefs.cli import main

main()
