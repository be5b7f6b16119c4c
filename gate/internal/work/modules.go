package work

// ModuleOf returns the absolute folder of an item's root module or stack. It is empty if that has to be downloaded.
func (s *Selection) ModuleOf(item *Item) string { return s.tree.ModuleOf(item.Target) }
