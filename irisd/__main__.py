from irisd.lifecycle import main

main()
