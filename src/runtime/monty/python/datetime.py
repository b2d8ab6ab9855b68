import datetime as _native

UTC = _native.timezone.utc
