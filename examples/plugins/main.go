// Command plugins passes its arguments through each Python plug-in in the directory plugins. Every
// plug-in has an interpreter of its own, and can import the Go module host.
//
//	go run ./examples/plugins the quick brown fox and the dog
package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
	"time"

	"github.com/taipan-py/taipan"
)

//go:embed plugins
var embedded embed.FS

func transform(files fs.FS, name, text string) (string, error) {
	py, err := taipan.New(
		taipan.WithModuleFS(files),
		taipan.WithModule("host", map[string]any{"words": strings.Fields}),
		taipan.WithAllowedModules("collections", "textwrap"),
	)
	if err != nil {
		return "", err
	}
	defer py.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	plugin, err := py.Import(ctx, name)
	if err != nil {
		return "", err
	}
	result, err := plugin.CallMethod(ctx, "transform", text)
	if err != nil {
		return "", err
	}
	return taipan.As[string](result)
}

func main() {
	files, err := fs.Sub(embedded, "plugins")
	if err != nil {
		log.Fatal(err)
	}
	names, err := fs.Glob(files, "*.py")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range names {
		name := strings.TrimSuffix(file, ".py")
		result, err := transform(files, name, strings.Join(os.Args[1:], " "))
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		fmt.Printf("%s: %s\n", name, result)
	}
}
