package cli

import (
	"encoding/json"
	"fmt"
	"reflect"

	"shortlist/client"
	"shortlist/internal/link"
)

// settingFlags has a flag for each of link.Settings.
type settingFlags struct {
	// Flags points to a struct that is made at run time, since kong takes flags only from a struct's fields.
	Flags any `embed:""`
}

func newSettingFlags() settingFlags {
	var fields []reflect.StructField
	for _, s := range link.Settings {
		help, tags := s.Doc(), ""
		switch s.Default {
		case false:
			tags = `negatable:""`
		case "":
			help += ` "" clears it.`
		default:
			tags = fmt.Sprintf(`placeholder:"%v"`, s.Default)
		}
		fields = append(fields, reflect.StructField{
			Name: s.ClientField, Type: reflect.PointerTo(reflect.TypeOf(s.Default)),
			Tag: reflect.StructTag(fmt.Sprintf(`json:"%s,omitempty" name:%q help:%q %s`, s.Name, s.Flag, help, tags)),
		})
	}
	return settingFlags{reflect.New(reflect.StructOf(fields)).Interface()}
}

// copyTo sets the flags that were given in a *client.NewLink or *client.LinkPatch, which have the same JSON names.
func (f settingFlags) copyTo(request any) error {
	given, err := json.Marshal(f.Flags)
	if err != nil {
		return err
	}
	return json.Unmarshal(given, request)
}

var shownSetting = link.SettingFields[client.Link]()

// settingRows returns the rows of link show for the settings that are not at their default. It leaves out the two that
// the row "Redirect" has.
func settingRows(l *client.Link) (rows [][]string) {
	for _, s := range link.Settings {
		value := shownSetting(l, s).Interface()
		if value == s.Default || s == link.RedirectStatus || s == link.ForwardQuery {
			continue
		}
		if value == true {
			value = "yes"
		}
		rows = append(rows, []string{s.Label, fmt.Sprint(value)})
	}
	return rows
}
