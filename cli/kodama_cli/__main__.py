from kodama_cli.main import main

main()
