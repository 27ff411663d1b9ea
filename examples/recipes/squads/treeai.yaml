plugins: [treeai.sandbox]
