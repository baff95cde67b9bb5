package receipt

import "fmt"

// Money writes an amount of cents in dollars. Its layout is not gofmt's.
func Money(cents int) string {
    return fmt.Sprintf( "$%d.%02d",cents/100,cents%100 )
}
