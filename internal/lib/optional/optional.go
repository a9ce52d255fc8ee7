// Package optional reads values that may be left out, which the services take as pointers.
package optional

// Value returns what p points to, or the zero value for nil.
func Value[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
