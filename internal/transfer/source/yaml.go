package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// Limits on YAML, which is parsed in memory. The last three hold once each alias is replaced by what it stands for.
const (
	maxYAMLBytes     = 2 << 20
	maxExpandedBytes = 16 << 20
	maxYAMLValues    = 1_000_000
	maxYAMLDepth     = 50
)

var errYAMLExpansion = fault.FileTooLarge.New("with its aliases written out, the YAML has more than %d MiB, "+
	"a million values or %d levels; convert it to JSON or CSV", maxExpandedBytes>>20, maxYAMLDepth)

// OpenYAML reads YAML as the JSON that says the same.
func OpenYAML(text table.Text, t *table.Table) error {
	content, err := io.ReadAll(io.LimitReader(text.Open(), maxYAMLBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxYAMLBytes {
		return fault.FileTooLarge.New("the file is YAML, and larger than the limit of %d MiB for that; "+
			"convert it to JSON or CSV, or import it in parts", maxYAMLBytes>>20)
	}
	in, out := yaml.NewDecoder(bytes.NewReader(content)), &jsonWriter{line: 1}
	for {
		var document yaml.Node
		if err := in.Decode(&document); errors.Is(err, io.EOF) {
			t.Note("The file was read as YAML.")
			return t.SetJSON(out.text.Bytes())
		} else if err != nil {
			return fault.InvalidFile.New("the file cannot be read as YAML: %.200s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			out.goToLine(root.Line)
			if err := out.write(root, 0); err != nil {
				return err
			}
		}
	}
}

// jsonWriter writes YAML as JSON. Each key and item stays on its line, so that a problem names a line of the YAML.
type jsonWriter struct {
	text         bytes.Buffer
	line, values int
}

func (w *jsonWriter) goToLine(line int) {
	for ; w.line < line; w.line++ {
		w.text.WriteByte('\n')
	}
}

// visit counts a node against the limits, and returns it, or the node that it is an alias of.
func (w *jsonWriter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if w.values++; w.values > maxYAMLValues || w.text.Len() > maxExpandedBytes || depth > maxYAMLDepth {
		return nil, errYAMLExpansion
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias, nil
	}
	return n, nil
}

// write writes every scalar but null as a string, so that codes such as 007 and 1e3 stay as they are.
func (w *jsonWriter) write(n *yaml.Node, depth int) error {
	n, err := w.visit(n, depth)
	switch {
	case err != nil:
	case n.Kind == yaml.MappingNode:
		w.text.WriteByte('{')
		err = w.writeMembers(n, depth, map[string]bool{})
		w.text.WriteByte('}')
	case n.Kind == yaml.SequenceNode:
		w.text.WriteByte('[')
		for i := 0; i < len(n.Content) && err == nil; i++ {
			if i > 0 {
				w.text.WriteByte(',')
			}
			w.goToLine(n.Content[i].Line)
			err = w.write(n.Content[i], depth+1)
		}
		w.text.WriteByte(']')
	case n.ShortTag() == "!!null":
		w.text.WriteString("null")
	default:
		w.writeString(n.Value)
	}
	return err
}

func (w *jsonWriter) writeString(text string) {
	quoted, _ := json.Marshal(text) // a string cannot fail
	w.text.Write(quoted)
}

// writeMembers writes the members of a mapping whose keys are not written yet, and then those that it merges with <<.
func (w *jsonWriter) writeMembers(mapping *yaml.Node, depth int, written map[string]bool) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, err := w.visit(mapping.Content[i], depth)
		switch value := mapping.Content[i+1]; {
		case err != nil:
			return err
		case own[key.Value]:
			return fault.InvalidFile.New("the file cannot be read as YAML: line %d repeats the key %.40q", key.Line, key.Value)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case !written[key.Value]:
			if len(written) > 0 {
				w.text.WriteByte(',')
			}
			written[key.Value] = true
			w.goToLine(key.Line)
			w.writeString(key.Value)
			w.text.WriteByte(':')
			if err := w.write(value, depth+1); err != nil {
				return err
			}
		}
		own[key.Value] = true
	}
	for _, n := range merged {
		n, err := w.visit(n, depth)
		if err != nil {
			return err
		}
		if n.Kind != yaml.MappingNode {
			return fault.InvalidFile.New("the file cannot be read as YAML: << needs a mapping, and line %d has none", n.Line)
		}
		if err := w.writeMembers(n, depth+1, written); err != nil {
			return err
		}
	}
	return nil
}
