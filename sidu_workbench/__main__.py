from sidu_workbench.cli import main

main()
