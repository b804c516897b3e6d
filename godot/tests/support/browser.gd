extends RefCounted
## A real browser that can reach only this machine.


## For `chromium`, which then prints the page that it ends on.
static func arguments(page, profile: DirAccess):
	var is_root = OS.execute("sh", ["-c", "exit $(id -u)"]) == 0
	return (
		(["--no-sandbox"] if is_root else [])
		+ [
			"--headless",
			"--disable-gpu",
			"--disable-background-networking",
			"--no-proxy-server",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			"--user-data-dir=" + profile.get_current_dir(),
			"--dump-dom",
			page
		]
	)
