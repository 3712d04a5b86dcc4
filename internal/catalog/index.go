package catalog

// Indexes is what one database remembers between calls. The zero value is ready for use.
type Indexes struct{}
