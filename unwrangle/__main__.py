from unwrangle.cli import main

raise SystemExit(main())
