package cpp

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed include/oclrun/*.h
var includeFolder embed.FS

// shipped holds the headers that come with oclrun, by names such as "<oclrun/random.h>". They are found after all
// include folders, so a user's own file of that name still counts. Being no files, they are never among Result.Files.
var shipped = func() map[string]string {
	headers := map[string]string{}
	paths, _ := fs.Glob(includeFolder, "include/oclrun/*.h") // what is embedded can be read
	for _, path := range paths {
		text, _ := includeFolder.ReadFile(path)
		headers["<"+strings.TrimPrefix(path, "include/")+">"] = string(text)
	}
	return headers
}()

// IsShipped reports whether name, with its angle brackets, is that of a header that comes with oclrun.
func IsShipped(name string) bool { return shipped[name] != "" }
