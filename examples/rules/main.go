// Command rules is an HTTP server that prices orders by rules written in Python. Requests run in
// parallel in one interpreter, each with a time limit.
//
//	go run ./examples/rules
//	curl -d '{"country": "NZ", "cents": [9000, 2500]}' localhost:8080/quote
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/taipan-py/taipan"
)

//go:embed rules.py
var rules string

type order struct {
	Country string `json:"country" python:"country"`
	Cents   []int  `json:"cents" python:"cents"`
}

type quote struct {
	Cents   int      `json:"cents" python:"cents"`
	Applied []string `json:"applied" python:"applied"`
}

// pricer is the Python function, in Go's terms.
type pricer func(context.Context, order) (quote, error)

func (price pricer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var o order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&o); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	q, err := price(ctx, o)
	if e, ok := errors.AsType[*taipan.Error](err); ok && e.IsInstance("ValueError") {
		http.Error(w, e.Message, http.StatusUnprocessableEntity)
		return
	}
	if err != nil {
		log.Print(err)
		http.Error(w, "the rules failed", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(q); err != nil {
		log.Print(err)
	}
}

func serve(address string) error {
	py, err := taipan.New()
	if err != nil {
		return err
	}
	defer py.Close()
	if err := py.Exec(context.Background(), rules); err != nil {
		return err
	}
	function, err := py.Get("price")
	if err != nil {
		return err
	}
	price, err := taipan.As[pricer](function)
	if err != nil {
		return err
	}
	http.Handle("POST /quote", price)
	server := http.Server{Addr: address, ReadTimeout: 10 * time.Second}
	return server.ListenAndServe()
}

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	flag.Parse()
	log.Fatal(serve(*address))
}
