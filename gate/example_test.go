package gate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackgate/stackgate/gate"
)

func Example() {
	r, err := gate.Check(context.Background(), gate.Options{Dir: "testdata/example", Plan: "plan.json"})
	if err != nil {
		log.Fatal(err) // Something could not be checked. A denial is no error.
	}
	for _, f := range r.Findings {
		fmt.Printf("%s: %s\n", f.Address, f.Message)
	}
	fmt.Println(r.Verdict)
	// Output:
	// terraform_data.db: The password (sensitive) is too short.
	// fail
}
