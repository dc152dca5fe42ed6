package atspi

import (
	"regexp"
	"slices"
	"strings"

	"reins/tools/desktop"
)

// The toolkits whose trees need special care, as they name themselves. GTK 3 and LibreOffice say "gtk".
const (
	toolkitGTK3     = "gtk"
	toolkitGTK4     = "GTK"
	toolkitQt       = "Qt"
	toolkitChromium = "Chromium"
	toolkitFirefox  = "Gecko"
)

const (
	rolePage      = "document web"
	roleMenuBar   = "menu bar"
	roleScrollBar = "scroll bar"
	roleToolBar   = "tool bar"
	roleParagraph = "paragraph"
)

// roleNames are in the order of AT-SPI's numbers. Toolkits agree on those, and not on
// the names that they give: Qt calls a password field "text", and GTK 4 a scroll pane "group".
var roleNames = strings.Split("invalid,accelerator label,alert,animation,arrow,calendar,canvas,check box,check menu item,color chooser,"+
	"column header,combo box,date editor,desktop icon,desktop frame,dial,dialog,directory pane,drawing area,file chooser,"+
	"filler,focus traversable,font chooser,frame,glass pane,html container,icon,image,internal frame,label,"+
	"layered pane,list,list item,menu,menu bar,menu item,option pane,page tab,page tab list,panel,"+
	"password text,popup menu,progress bar,push button,radio button,radio menu item,root pane,row header,scroll bar,scroll pane,"+
	"separator,slider,spin button,split pane,status bar,table,table cell,table column header,table row header,tearoff menu item,"+
	"terminal,text,toggle button,tool bar,tool tip,tree,tree table,unknown,viewport,window,"+
	"extended,header,footer,paragraph,ruler,application,autocomplete,editbar,embedded,entry,"+
	"chart,caption,document frame,heading,page,section,redundant object,form,link,input method window,"+
	"table row,tree item,document spreadsheet,document presentation,document text,document web,document email,comment,list box,grouping,"+
	"image map,notification,info bar,level bar,title bar,block quote,audio,video,definition,article,"+
	"landmark,log,marquee,math,rating,timer,static,math fraction,math root,subscript,"+
	"superscript,description list,description term,description value,footnote,content deletion,content insertion,mark,suggestion,push button", ",")

func (w *walk) role(n node) string {
	var number uint32
	if !w.call(n, accessible+".GetRole", &number) {
		return ""
	}
	var name string
	if int(number) < len(roleNames) {
		name = roleNames[number]
	} else {
		w.call(n, accessible+".GetRoleName", &name)
	}
	if name == "text" && w.toolkit == toolkitGTK4 && w.hidesText(n) {
		return desktop.RolePassword
	}
	return desktop.Role(name)
}

// hidesText reports whether a field shows other characters than it holds. GTK 4 calls such a field
// a plain one, and gives its password to whoever asks for a range. Only single characters come as shown.
func (w *walk) hidesText(n node) bool {
	const character = uint32(0)
	var shown string
	var start, end int32
	w.callFor(n, textInterface+".GetStringAtOffset", []any{&shown, &start, &end}, int32(0), character)
	return shown != "" && !strings.HasPrefix(shown, w.textBetween(n, 0, 1))
}

func (w *walk) inBrowser() bool { return w.toolkit == toolkitChromium || w.toolkit == toolkitFirefox }

func isOneOf(role string, roles ...string) bool { return slices.Contains(roles, role) }

func isDocument(role string) bool { return strings.HasPrefix(role, "document ") }

// shortcut is what Chromium adds to the name of a menu's item.
var shortcut = regexp.MustCompile(` ((Ctrl|Alt|Shift)\+.+|F\d+)$`)

var typeName = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)

// withoutTypeName mends the names of GTK 4, which calls an unnamed widget by its type, and may say a button's label twice.
func withoutTypeName(name string) string {
	half := len(name) / 2
	switch {
	case typeName.MatchString(name):
		return ""
	case half > 0 && name == name[:half]+" "+name[:half]:
		return name[:half]
	}
	return name
}
