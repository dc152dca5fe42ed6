# A window "Sink" with one field. Enter prints the field's text, and empties it.
package require Tk
wm title . Sink
fconfigure stdout -encoding utf-8 -buffering line
pack [entry .field -textvariable text]
bind . <Return> {puts $text; set text ""}
focus .field
