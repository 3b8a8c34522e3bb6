// Prints etcd's flags and their types, as a table of JSON.
package main

import (
	"encoding/json"
	"flag"
	"os"

	"github.com/spf13/pflag"
	"go.etcd.io/etcd/server/v3/embed"
)

func main() {
	set := flag.NewFlagSet("etcd", flag.PanicOnError)
	embed.NewConfig().AddFlags(set)
	flags := map[string]string{}
	set.VisitAll(func(each *flag.Flag) { flags[each.Name] = pflag.PFlagFromGoFlag(each).Value.Type() })
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"flags/etcd": flags}); err != nil {
		panic(err)
	}
}
