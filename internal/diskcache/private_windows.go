package diskcache

import "io/fs"

// On Windows the folder inherits the access list of the user's profile.
func private(fs.FileInfo) bool { return true }
