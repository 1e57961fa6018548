LIBRARIES += $(shell $(PKG_CONFIG) --libs libdeflate 2>/dev/null)
