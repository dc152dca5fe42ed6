"""Connects to the LibreOffice at a named pipe. For each line of input, prints its document's text as a line of JSON."""
import json
import sys
import time

import uno
from com.sun.star.connection import NoConnectException

local = uno.getComponentContext()
resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
document = None
while document is None:
    try:
        office = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
        document = office.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", office).CurrentComponent
    except NoConnectException:
        time.sleep(0.1)
for _ in sys.stdin:
    print(json.dumps(document.Text.String), flush=True)
