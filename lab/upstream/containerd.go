// Prints, as tables of JSON, what containerd's configuration may hold.
package main

import (
	"encoding"
	"encoding/json"
	"os"
	"path"
	"reflect"
	"strings"

	runc "github.com/containerd/containerd/api/types/runc/options"
	_ "github.com/containerd/containerd/v2/cmd/containerd/builtins"
	server "github.com/containerd/containerd/v2/cmd/containerd/server/config"
	"github.com/containerd/plugin"
	"github.com/containerd/plugin/registry"
)

var tables = map[string]map[string]string{}

// `place` names a struct by where it occurs, as many are called Config and their packages move.
func describe(place string, t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		if strings.Contains(strings.ToLower(t.Name()), "duration") {
			return "duration"
		}
		return "scalar"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(place, t.Elem())
	case reflect.Slice:
		return "[]" + describe(place, t.Elem())
	case reflect.Map:
		return "{}" + describe(place, t.Elem())
	case reflect.Struct:
		name := path.Join("containerd", place)
		tables[name] = map[string]string{}
		addFields(tables[name], place, t)
		return name
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Interface:
		return "any"
	}
	return t.Kind().String()
}

func addFields(fields map[string]string, place string, t reflect.Type) {
	for index := range t.NumField() {
		field := t.Field(index)
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		switch {
		case name == "-" || !field.IsExported():
		case name == "" && field.Anonymous:
			addFields(fields, place, field.Type)
		case name == "":
			fields[field.Name] = describe(place+"/"+field.Name, field.Type)
		default:
			fields[name] = describe(place+"/"+name, field.Type)
		}
	}
}

func main() {
	plugins := map[string]string{}
	for _, each := range registry.Graph(func(*plugin.Registration) bool { return false }) {
		if each.Config != nil {
			plugins[each.URI()] = describe(strings.TrimPrefix(each.URI(), "io.containerd."), reflect.TypeOf(each.Config))
		}
	}
	tables["containerd/Plugins"] = plugins
	tables[describe("Config", reflect.TypeFor[server.Config]())]["plugins"] = "containerd/Plugins"
	describe("RuncOptions", reflect.TypeFor[runc.Options]())
	if err := json.NewEncoder(os.Stdout).Encode(tables); err != nil {
		panic(err)
	}
}
