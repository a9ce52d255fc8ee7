// Package drill breaks one part after another under two loaded nodes behind HAProxy, and
// checks every answer against what has been acknowledged. Run it with make drill.
//
// It starts all of its servers itself, on loopback, and follows no redirect.
package drill
