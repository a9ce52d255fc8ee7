package client

// Problem is a refusal by the server, in the form of RFC 9457.
type Problem struct {
	Status int          `json:"status" doc:"The HTTP status."`
	Title  string       `json:"title" doc:"The name of the status."`
	Detail string       `json:"detail" doc:"What is wrong, with the field if there is one."`
	Errors []FieldError `json:"errors,omitempty" nullable:"false" doc:"The fields at fault."`
}

// FieldError says what is wrong with one field, parameter or header.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (p *Problem) Error() string { return p.Detail }
