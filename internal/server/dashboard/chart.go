package dashboard

import (
	"fmt"
	"math"
	"strings"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
)

const (
	// maxTicks and maxLabels bound the labels on a chart's vertical and horizontal axes, not counting the zero.
	maxTicks  = 6
	maxLabels = 7
	// trendDays is how many days the small chart beside each link in a list covers.
	trendDays = 14
)

// chart is a line chart of clicks. Its coordinates are in percent of its own size, so that it can stretch while its
// text does not.
type chart struct {
	// These are SVG paths. Tail leads to a last point whose time is not over yet. Before is the previous range.
	Line, Tail, Area, Before string
	Ticks                    []axisLabel
	Labels                   []axisLabel
	Points                   []point
	Width                    string // of the strip that selects a point
}

type axisLabel struct {
	At, Text string
	Minor    bool // left out on a narrow screen
}

type point struct {
	X, Y, Left string
	Label      string
	Clicks     int64
	Before     *int64
}

var (
	axisLayouts  = map[calendar.Unit]string{calendar.Hour: "15:04", calendar.Day: "2 Jan", calendar.Month: "Jan ’06"}
	pointLayouts = map[calendar.Unit]string{
		calendar.Hour: "Mon 2 Jan, 15:04", calendar.Day: "Mon 2 Jan 2006", calendar.Month: "January 2006",
	}
)

func percent(share float64) string { return fmt.Sprintf("%.4g%%", math.Round(10_000*share)/100) }

func newChart(r timeRange, series, before []click.Point) chart {
	before = before[:min(len(before), len(series))]
	step := tickStep(max(peak(series), peak(before)))
	top := max(1, (max(peak(series), peak(before))+step-1)/step) * step
	p := plot{len(series), top}

	c := chart{Line: p.path(series, 0), Before: p.path(before, 0), Width: percent(1 / float64(len(series)))}
	c.Area = fmt.Sprintf("%sV100H%.2fZ", c.Line, 100*p.x(0))
	if last := len(series) - 1; r.open && last > 0 {
		c.Line, c.Tail = p.path(series[:last], 0), p.path(series, last-1)
	}
	for value := int64(0); value <= top; value += step {
		c.Ticks = append(c.Ticks, axisLabel{At: percent(p.y(value)), Text: shortNumber(value)})
	}
	every := (len(series) + maxLabels - 1) / maxLabels
	for i, s := range series {
		shown := point{
			percent(p.x(i)), percent(p.y(s.Clicks)), percent(float64(i) / float64(len(series))),
			s.Start.Format(pointLayouts[r.Unit]), s.Clicks, nil,
		}
		if i < len(before) {
			shown.Before = &before[i].Clicks
		}
		if c.Points = append(c.Points, shown); i%every == 0 {
			c.Labels = append(c.Labels, axisLabel{shown.X, s.Start.Format(axisLayouts[r.Unit]), i/every%2 == 1})
		}
	}
	return c
}

func peak(series []click.Point) (most int64) {
	for _, p := range series {
		most = max(most, p.Clicks)
	}
	return most
}

// tickStep returns the smallest of 1, 2, 5, 10, 20… of which maxTicks steps reach the peak.
func tickStep(peak int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if step*maxTicks >= peak {
				return step
			}
		}
	}
}

// plot gives points their coordinates, from 0 to 1. Each point is in the middle of its vertical strip.
type plot struct {
	points int
	top    int64
}

func (p plot) x(i int) float64        { return (float64(i) + 0.5) / float64(p.points) }
func (p plot) y(clicks int64) float64 { return 1 - float64(clicks)/float64(p.top) }

// path returns the line through a series, from one of its points on.
func (p plot) path(series []click.Point, from int) string {
	var d strings.Builder
	for i, command := from, 'M'; i < len(series); i, command = i+1, 'L' {
		fmt.Fprintf(&d, "%c%.2f %.2f", command, 100*p.x(i), 100*p.y(series[i].Clicks))
	}
	return d.String()
}

// trendPicture serves the small chart beside a link in a list. It is a request of its own, so that a link with millions
// of clicks does not hold up the list.
func trendPicture(v *viewContext) (*view, error) {
	l, err := v.link()
	if err != nil {
		return nil, err
	}
	today := calendar.Day.FirstDate(v.Now)
	days := timeRange{}.between(today.AddDate(0, 0, 1-trendDays), today, v.Now)
	report, err := v.Statistics.Clicks.Report(v.Context(), click.OfLink(l.ID), days.applyTo(click.Query{}))
	if err != nil {
		return nil, err
	}
	p := plot{len(report.Series), max(1, peak(report.Series))}
	v.Out.Header().Set("Cache-Control", "private, max-age=300") // its URL changes with the number of clicks
	sendFile(v.Out, "image/svg+xml", fmt.Appendf(nil, trendSVG, p.path(report.Series, 0), 100*p.x(0)))
	return nil, nil
}

// trendSVG takes the line's path, and the x of its first point.
const trendSVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -8 100 116" preserveAspectRatio="none">` +
	`<path d="%[1]sV100H%.2[2]fZ" fill="#7a73f0" opacity=".15"/>` +
	`<path d="%[1]s" fill="none" stroke="#7a73f0" stroke-width="1.5" stroke-linejoin="round" ` +
	`vector-effect="non-scaling-stroke"/></svg>`
