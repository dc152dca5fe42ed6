# A form that offers no accessibility tree. Add prints both fields, and empties them.
package require Tk
wm title . Ledger
fconfigure stdout -encoding utf-8 -buffering line
proc add {} {
    puts "$::code|$::city"
    set ::code [set ::city ""]
}
grid [label .codeLabel -text Code] [entry .code -textvariable code] -padx 8 -pady 8
grid [label .cityLabel -text City] [entry .city -textvariable city] -padx 8 -pady 8
grid x [button .add -text Add -command add] -pady 8
bind . <Return> add
bind . <Escape> {set code [set city ""]}
bind . <F2> {focus .code}
bind . <F9> {.add configure -text Save}
focus .code
