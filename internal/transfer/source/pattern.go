package source

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxPatternPaths is how many paths one pattern may stand for, counting those that differ only in a slash at an end.
	maxPatternPaths = 100
	// maxPatternBytes bounds the work of reading one pattern.
	maxPatternBytes = 2000
)

// The anchors of a pattern, as expand writes them. No path has these characters.
const (
	startAnchor = "\x02"
	endAnchor   = "\x03"
)

// fixedPaths returns all the texts that a regular expression matches, or nil if they are more than a few. So
// ^/(a|b)/?$ has four, while ^/a and ^/a.*$ have no end of them.
func fixedPaths(pattern string) (paths []string) {
	if len(pattern) > maxPatternBytes {
		return nil
	}
	// An alias works in any letter case anyway, and the parser would not keep the case that was written.
	parsed, err := syntax.Parse(strings.Replace(pattern, "(?i)", "", 1), syntax.Perl)
	if err != nil {
		return nil
	}
	for _, text := range expand(parsed) {
		text, starts := strings.CutPrefix(text, startAnchor)
		text, ends := strings.CutSuffix(text, endAnchor)
		if !starts || !ends || strings.ContainsAny(text, startAnchor+endAnchor) {
			return nil
		}
		paths = append(paths, text)
	}
	return paths
}

// expand returns the texts that an expression matches, with its anchors, or nil if they are too many.
func expand(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpBeginText:
		return []string{startAnchor}
	case syntax.OpEndText:
		return []string{endAnchor}
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 { // as the parser rewrites [Aa]
			return []string{strings.ToLower(string(re.Rune))}
		}
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		return expandClass(re.Rune)
	case syntax.OpCapture:
		return expand(re.Sub[0])
	case syntax.OpQuest:
		return expandEither([]*syntax.Regexp{{Op: syntax.OpEmptyMatch}, re.Sub[0]})
	case syntax.OpAlternate:
		return expandEither(re.Sub)
	case syntax.OpConcat:
		return expandSequence(re.Sub)
	case syntax.OpStar:
		if slices.Equal(expand(re.Sub[0]), []string{"/"}) { // written to allow a slash at the end
			return []string{"", "/"}
		}
		return nil
	default:
		return nil
	}
}

// expandClass takes the pairs of a class's first and last characters. A class of more than a few, such as \d, stands
// for paths that nobody has listed.
func expandClass(ranges []rune) (texts []string) {
	const maxCharacters = 5
	for i := 0; i < len(ranges); i += 2 {
		for c := ranges[i]; c <= ranges[i+1]; c++ {
			if texts = append(texts, string(c)); len(texts) > maxCharacters || !unicode.IsPrint(c) {
				return nil
			}
		}
	}
	return texts
}

func expandEither(choices []*syntax.Regexp) (texts []string) {
	for _, choice := range choices {
		more := expand(choice)
		if texts = append(texts, more...); more == nil || len(texts) > maxPatternPaths {
			return nil
		}
	}
	return texts
}

func expandSequence(parts []*syntax.Regexp) []string {
	texts := []string{""}
	for i, part := range parts {
		ends := expand(part)
		if part.Op == syntax.OpAnyCharNotNL && i > 0 && i+1 < len(parts) &&
			parts[i-1].Op == syntax.OpLiteral && parts[i+1].Op == syntax.OpLiteral {
			ends = []string{"."} // as in ^/cv.pdf$, where the backslash was left out
		}
		if ends == nil || len(texts)*len(ends) > maxPatternPaths {
			return nil
		}
		var longer []string
		for _, text := range texts {
			for _, end := range ends {
				longer = append(longer, text+end)
			}
		}
		texts = longer
	}
	return texts
}

// distinctCodes drops each path that differs from an earlier one only in a slash at either end, as one link serves
// both.
func distinctCodes(paths []string) (codes []string) {
	for _, path := range paths {
		if code := strings.Trim(path, "/"); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}
