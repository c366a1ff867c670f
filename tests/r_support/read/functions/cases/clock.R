Sys.Date()
Sys.time()
today()
now()
