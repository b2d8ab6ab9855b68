from shunt._program import main

main()
