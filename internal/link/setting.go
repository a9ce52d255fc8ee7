package link

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"shortlist/internal/lib/fault"
)

// Setting is a plain field of a link: a string, bool or int that its owner sets, and that needs no code of its own to
// be checked. The API, the dashboard, the command line, imports, exports and the audit log all range over Settings.
//
// A field of Link or Extras declares one by its tags:
//
//	json     its stored name, and its name everywhere else
//	label    what a page calls it; this tag is what makes the field a setting
//	help     a sentence or two for the page, the command line and the API's description
//	enum     the values that it may have, if they are few; the first is the default
//	max      the most characters of a string; 1000 by default
//	format   "url" for a string that is checked like a destination, and kept in ASCII
//	name     its name in the API, forms and files, if that is not the stored one
//	client   its field's name in the Go client, if that is not the same as here
type Setting struct {
	Name, Flag, ClientField string
	Label, Help             string
	Default                 any      // also gives the type of the setting's values
	Choices                 []string // nil unless it has an enum
	IsURL                   bool

	maxLength     int
	storedDefault any   // the zero value if the JSON omits that, so that the default takes no space in a store
	position      int   // in Settings
	index         []int // of its field in Link
}

// Settings are all settings, in the order of their fields.
var Settings = settingsOf[Link]()

// The settings that some code treats specially.
var (
	Title           = settingNamed("title")
	ExpiredURL      = settingNamed("expired_url")
	RedirectStatus  = settingNamed("redirect_status")
	ForwardQuery    = settingNamed("forward_query")
	QueryPrecedence = settingNamed("query_precedence")
	ForwardPath     = settingNamed("forward_path")
	Template        = settingNamed("template")

	TrackConversions = settingNamed("track_conversions")
)

func settingNamed(name string) *Setting {
	return Settings[slices.IndexFunc(Settings, func(s *Setting) bool { return s.Name == name })]
}

func settingsOf[T any]() (settings []*Setting) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.Tag.Get("label") != "" {
			settings = append(settings, newSetting(field, len(settings)))
		}
	}
	return settings
}

// newSetting panics if the declaration is wrong, which stops the program at its start.
func newSetting(field reflect.StructField, position int) *Setting {
	tag, zero := field.Tag.Get, reflect.Zero(field.Type).Interface()
	stored, omitted := strings.CutSuffix(tag("json"), ",omitempty")
	s := &Setting{
		Name: cmp.Or(tag("name"), stored), Flag: strings.ReplaceAll(stored, "_", "-"),
		ClientField: cmp.Or(tag("client"), field.Name), Label: tag("label"), Help: tag("help"),
		Default: zero, IsURL: tag("format") == "url", storedDefault: zero, position: position, index: field.Index,
	}
	var err error
	switch {
	case zero != "" && zero != false && zero != 0:
		err = fmt.Errorf("a setting is a string, bool or int, not a %s", field.Type)
	case tag("enum") != "":
		s.Choices = strings.Split(tag("enum"), ",")
		if s.Default = s.Choices[0]; zero != "" {
			s.Default, err = strconv.Atoi(s.Choices[0])
		}
	case zero == "" && !s.IsURL:
		s.maxLength, err = strconv.Atoi(cmp.Or(tag("max"), "1000"))
	}
	if err != nil {
		panic(fmt.Sprintf("link: the tags of %s: %v", field.Name, err))
	}
	if !omitted {
		s.storedDefault = s.Default
	}
	return s
}

// Doc returns the Help, followed by the values that the setting takes.
func (s *Setting) Doc() string {
	switch {
	case s.Choices != nil:
		return fmt.Sprintf("%s It is %s; %v by default.", s.Help, s.choiceList(), s.Default)
	case s.maxLength > 0:
		return fmt.Sprintf("%s Up to %s characters.", s.Help, humanize.Comma(int64(s.maxLength)))
	default:
		return s.Help
	}
}

func (s *Setting) choiceList() string {
	return english.WordSeries(slices.Sorted(slices.Values(s.Choices)), "or")
}

// field returns the setting's field in l.
func (s *Setting) field(l *Link) reflect.Value {
	return reflect.ValueOf(l).Elem().FieldByIndex(s.index)
}

// Of returns the setting's value in l. A link that was stored before the setting existed has the default.
func (s *Setting) Of(l *Link) any {
	switch field := s.field(l); {
	case field.IsZero():
		return s.Default
	case field.Kind() == reflect.Bool:
		return true
	case field.Kind() == reflect.Int:
		return int(field.Int())
	default:
		return field.String()
	}
}

// Set gives a setting a value of its type. The zero value stands for the default, and nil does nothing.
func (f *Fields) Set(s *Setting, value any) {
	if value == nil {
		return
	}
	if f.settings == nil {
		f.settings = make([]any, len(Settings))
	}
	f.settings[s.position] = value
}

// With returns a copy of the fields in which a setting has another value.
func (f *Fields) With(s *Setting, value any) Fields {
	other := *f
	other.settings = slices.Clone(f.settings)
	other.Set(s, value)
	return other
}

// Get returns what Set has given a setting, or nil.
func (f *Fields) Get(s *Setting) any {
	if f.settings == nil {
		return nil
	}
	return f.settings[s.position]
}

// setSettings checks the settings that are given, and writes them to l.
func (s *Service) setSettings(l *Link, f *Fields) error {
	for i, given := range f.settings {
		if given == nil {
			continue
		}
		value, err := s.checkSetting(Settings[i], given)
		if err != nil {
			return err
		}
		switch field := Settings[i].field(l); value := value.(type) { // field.Set would move l to the heap
		case string:
			field.SetString(value)
		case bool:
			field.SetBool(value)
		case int:
			field.SetInt(int64(value))
		}
	}
	return nil
}

// checkSetting returns a value as it is to be stored.
func (s *Service) checkSetting(setting *Setting, value any) (any, error) {
	switch {
	case value == setting.Default || reflect.ValueOf(value).IsZero():
		return setting.storedDefault, nil
	case setting.Choices != nil && !slices.Contains(setting.Choices, fmt.Sprint(value)):
		return nil, fault.InvalidValue.Field(setting.Name, "must be %s, not %.40s", setting.choiceList(), fmt.Sprint(value))
	case setting.IsURL:
		_, location, err := s.destination(value.(string))
		if err != nil {
			renamed := *fault.From(err)
			renamed.Field = setting.Name
			return nil, &renamed
		}
		return location, nil
	case setting.maxLength > 0:
		return value, CheckText(setting.Name, value.(string), setting.maxLength)
	default:
		return value, nil
	}
}

// SettingFields finds the settings in T, which is one of the Go client's structs. It looks them up only once, and
// returns a function that gives a setting's field in a T.
func SettingFields[T any]() func(*T, *Setting) reflect.Value {
	indexes := make([][]int, len(Settings))
	for i, s := range Settings {
		field, found := reflect.TypeFor[T]().FieldByName(s.ClientField)
		if !found {
			panic(fmt.Sprintf("%s lacks %s; run: go test ./internal/link -update", reflect.TypeFor[T](), s.ClientField))
		}
		indexes[i] = field.Index
	}
	return func(in *T, s *Setting) reflect.Value {
		return reflect.ValueOf(in).Elem().FieldByIndex(indexes[s.position])
	}
}
